from datetime import datetime

from django.db.models import Case, DecimalField, OuterRef, QuerySet, Subquery, Sum, When
from django.db.models.functions import Round

from apps.core.background.jobs import job
from apps.core.commands import Context
from apps.wallets.commands import resume_postings
from apps.wallets.models import SIGNED, FinancialPosting, MerchantWallet, Wallet


def resume_its_account(ctx: Context, posting: FinancialPosting) -> None:
    resume_postings(ctx, account=posting.target_account_type, target_id=posting.target_id)


@job("wallets.resume_postings", resume_its_account, label=resume_postings.label)
def waiting_and_covered(now: datetime) -> QuerySet:
    """Those whose account would not be overdrawn if all that waits for it were posted."""
    waiting = FinancialPosting.objects.filter(status__in=FinancialPosting.WAITING)
    same_account = waiting.filter(target_account_type=OuterRef("target_account_type"), target_id=OuterRef("target_id"))
    net = Subquery(same_account.values("target_id").annotate(net=Sum(SIGNED)).values("net"))
    balance = Case(
        When(
            target_account_type=FinancialPosting.Account.BUYER,
            then=Subquery(Wallet.objects.filter(user=OuterRef("target_id")).values("balance")),
        ),
        default=Subquery(MerchantWallet.objects.filter(merchant=OuterRef("target_id")).values("balance")),
    )
    left = Round(balance + net, 2, output_field=DecimalField())
    return waiting.filter(next_retry_at__lte=now).alias(left=left).filter(left__gte=0)
